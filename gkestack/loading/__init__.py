"""Reading environment files."""

from gkestack.loading.project import FOLDER, EnvironmentFile, Project, load_environments, load_project

__all__ = ["FOLDER", "EnvironmentFile", "Project", "load_environments", "load_project"]
