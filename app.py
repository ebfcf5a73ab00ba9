"""Home."""

from kcdash.ui import shell

shell.frame("home")
