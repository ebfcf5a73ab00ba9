from kcdash.ui import shell

shell.run("items", lambda course: None)
