from kcdash.ui import shell

shell.run("export", lambda course: None)
