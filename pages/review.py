from kcdash.ui import shell

shell.run("review", lambda course: None)
