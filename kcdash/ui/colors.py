from kcdash.colors import *  # noqa: F403
