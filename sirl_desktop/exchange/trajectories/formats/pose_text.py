"""The two layouts in which poses are saved as text: TUM's and KITTI's."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording


def recognised(recording: Recording, options: ImportOptions) -> Recording:
    """The recording with what its layout settles. Any other table comes back as it is."""
    names = list(recording.columns)
    if names[1:] == ["tx", "ty", "tz", "qx", "qy", "qz", "qw"]:
        return replace(recording, known={"length_unit": "m"})
    if names not in ([str(each) for each in range(width)] for width in (8, 12)) or options.joints:
        return recording
    values = np.column_stack(list(recording.columns.values()))
    if not (np.abs(values) < 1e20).all():
        return recording
    if len(names) == 8:
        rising = (np.diff(values[:, 0]) >= 0).all() and np.ptp(values[:, 0]) > 0
        if rising and np.allclose(np.linalg.norm(values[:, 4:], axis=1), 1, atol=0.01):
            known = {"hand": "1:8", "quaternion_order": "xyzw", "length_unit": "m"}
            time = recording.time if options.time else "0"
            note = "The columns have TUM's layout: time, position in m, and a quaternion with w last."
            return replace(recording, time=time, known=known, notes=[note]).checked()
        return recording
    matrices = values.reshape(-1, 3, 4)
    turns = matrices[:, :, :3]
    if (
        options.hand
        or not np.allclose(turns @ turns.mT, np.eye(3), atol=0.01)
        or (np.linalg.det(turns) < 0).any()
    ):
        return recording
    poses = np.column_stack([matrices[:, :, 3], Rotation.from_matrix(turns).as_quat()])
    return replace(
        recording,
        columns=dict(zip(("x", "y", "z", "qx", "qy", "qz", "qw"), poses.T, strict=True)),
        known={"up": "-y", "length_unit": "m"},
        notes=["The columns have KITTI's layout: a camera's 3 × 4 pose matrix, row by row."],
    )
