"""The look of the participant's window. It ignores the desktop's theme, so everyone sees the same."""

STYLE = """
QWidget { background: white; color: #1b2330; font-size: 16px; }
QLabel#title { font-size: 28px; font-weight: 600; }
QLabel#prompt { font-size: 22px; font-weight: 600; }
QLabel#body, QLabel#question { font-size: 18px; }
QLabel#question { font-weight: 600; }
QLabel#question[missing="true"], QLabel#problem { color: #b3261e; }
QLabel#caption { font-size: 18px; font-weight: 600; padding: 2px; }
QLabel#quiet { color: #566173; font-size: 14px; }
QLabel#practice { background: #fff1c2; color: #5c4400; border-radius: 6px; padding: 4px 10px; font-weight: 600; }
QLabel#scenario { background: #f3f0ff; border-radius: 8px; padding: 8px 14px; font-size: 17px; }
QLabel#banner { background: #ffd75e; font-size: 20px; font-weight: 600; }

QPushButton { background: #f3f5f8; border: 1px solid #c5ccd6; border-radius: 8px; padding: 10px 22px; outline: 0; }
QPushButton:hover { background: #e6ebf2; }
QPushButton:focus { border: 2px solid #2f5bd3; }
QPushButton:disabled { color: #9aa3b1; border-color: #e2e6ec; background: #fafbfc; }
QPushButton#control { padding: 5px 12px; font-size: 14px; border-radius: 6px; }
QPushButton#choice { font-size: 18px; padding: 12px 20px; }
QPushButton:checked { background: #1b2330; border-color: #1b2330; color: white; }
QPushButton#primary { background: #2f5bd3; border-color: #2f5bd3; color: white; font-size: 18px; padding: 12px 30px; }
QPushButton#primary:hover { background: #254bb3; }
QPushButton#primary:disabled { background: #dfe4ec; border-color: #dfe4ec; color: #7d8797; }

QProgressBar { background: #e6eaf0; border: 0; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: #2f5bd3; border-radius: 3px; }
QSlider::groove:horizontal { background: #d9dee6; height: 6px; border-radius: 3px; }
QSlider::sub-page:horizontal { background: #566173; border-radius: 3px; }
QSlider::handle:horizontal { background: #1b2330; width: 16px; margin: -5px 0; border-radius: 8px; }
QPlainTextEdit { border: 1px solid #c5ccd6; border-radius: 8px; padding: 6px; }
QPlainTextEdit:focus { border: 2px solid #2f5bd3; }
QRadioButton { padding: 4px 0; spacing: 8px; }
QRadioButton::indicator { width: 18px; height: 18px; border: 2px solid #7d8797; border-radius: 11px; }
QRadioButton::indicator:checked { width: 10px; height: 10px; border: 6px solid #2f5bd3; }
QScrollArea { border: 0; }
QScrollBar:vertical { background: #eef1f5; width: 12px; border-radius: 6px; }
QScrollBar::handle:vertical { background: #9aa3b1; border-radius: 6px; min-height: 40px; }
QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page { height: 0; background: none; }
"""
