"""Reading environment files."""

from gkestack.loading.project import BOOTSTRAP, FOLDER, EnvironmentFile, Project, load_environments, load_project

__all__ = ["BOOTSTRAP", "FOLDER", "EnvironmentFile", "Project", "load_environments", "load_project"]
