from kcdash.ui import shell

shell.run("data", lambda course: None)
