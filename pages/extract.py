from kcdash.ui import shell

shell.run("extract", lambda course: None)
