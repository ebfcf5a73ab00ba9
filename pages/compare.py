from kcdash.ui import shell

shell.run("compare", lambda course: None)
