# `make run` and `make test` set up all that they need on Debian and Ubuntu.
PYTHON ?= python3
# Further options for pip, such as where to find torch's CPU build.
PIP :=
# Test processes. With 0, pytest runs the tests itself, as a debugger needs.
WORKERS := 2
VENV := .venv
BIN := $(VENV)/bin

RUN_PACKAGES := python3-venv libgl1 libegl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 \
	libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0
# Tests press real keys on several layouts, and play a desktop's screen saver on a bus of their own.
# Parts of the simulator extras are built from source.
TEST_PACKAGES := $(RUN_PACKAGES) xvfb xauth xdotool x11-xkb-utils dbus-daemon fonts-dejavu-core \
	build-essential python3-dev
XVFB := env -u WAYLAND_DISPLAY QT_QPA_PLATFORM=xcb xvfb-run -a -s "-screen 0 2800x1600x24"

define install_packages
@if command -v apt-get >/dev/null; then \
	if ! plan=$$(apt-get -s --no-upgrade --no-install-recommends install $(1) 2>/dev/null) \
		|| echo "$$plan" | grep -q '^Inst'; then \
		echo "Some of these system packages are missing, and will now be installed with apt-get:"; \
		echo "  $(1)"; \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -q; \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-upgrade --no-install-recommends $(1); \
	fi; \
fi
endef

.PHONY: run test lint benchmark pictures install-check run-packages test-packages

run: $(VENV)/.core | run-packages
	$(BIN)/sirl $(STUDY)

test: lint
	$(XVFB) $(BIN)/pytest -n $(WORKERS) --dist loadfile $(TESTS)

lint: $(VENV)/.test | test-packages
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.test | test-packages
	$(XVFB) $(BIN)/python -m tests.benchmarks.application $(ONLY)

pictures: $(VENV)/.test | test-packages
	$(XVFB) $(BIN)/python -m tests.pictures $(ONLY)

# ONLY is wheel, git or lowest. A version that PIP names, as in torch==2.13.0, replaces the lowest one.
install-check: | test-packages
	$(XVFB) $(PYTHON) -P tests/benchmarks/installed.py "$(ONLY)" $(PIP)

run-packages:
	$(call install_packages,$(RUN_PACKAGES))

test-packages:
	$(call install_packages,$(TEST_PACKAGES))

$(BIN)/pip: | run-packages
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"SIRL Desktop needs Python 3.11 or later. Name one like this: make run PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install $(PIP) -c constraints.txt -e .
	touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/pip test-packages
	$(BIN)/pip install $(PIP) -c constraints.txt -e ".[pybullet,robosuite,test]"
	touch $@ $(VENV)/.core
