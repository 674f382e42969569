"""The learner's own folder: lessons to practise on, their upgrades, the course home, the manual, and JupyterLab."""

from pathlib import Path

JUPYTER_SETTINGS = Path(__file__).with_name("jupyter")
"""The folder to name in JUPYTER_CONFIG_PATH. `companion lab` does so, and a hub's configuration can."""
