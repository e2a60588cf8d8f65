"""The systems and methods of the experiment, by name. This loads without Gymnasium."""

from importlib.util import find_spec

from statecodes.errors import InputError

MAZES = ("UMaze", "Medium", "FourRooms")
RIG_NAMES = ("Servo", "Heaters", "DeadTime", "BlindPendulum")
GYM_NAMES = ("MountainCar", "Pendulum", "Acrobot", *MAZES, "HeatedPendulum", "WindyPendulum")
SYSTEM_NAMES = (*RIG_NAMES, *GYM_NAMES)
METHOD_TITLES = {
    "ours": "Controller",
    "logger": "The logger",
    "clone": "Its clone",
    "linear": "Linear design",
    "truth": "True coordinates",
    "none": "No reduction",
    "pca": "PCA",
    "tica": "TICA",
    "sce": "Plain SCE",
    "fqi": "Fitted Q iteration",
}
RIG_METHODS = ("ours", "logger", "clone", "linear")  # a rig has no nuisance columns to remove
LOG_FORMAT = "control log", 1
TRIAL_FORMAT = "control trial", 1


def applies(method: str, system: str) -> bool:
    return method in RIG_METHODS or system not in RIG_NAMES


def check_installed(system: str) -> None:
    if not find_spec("gymnasium_robotics" if system in MAZES else "gymnasium"):
        raise InputError(f"{system} needs: pip install gymnasium gymnasium-robotics")
