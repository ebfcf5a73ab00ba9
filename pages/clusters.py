from kcdash.ui import shell

shell.run("clusters", lambda course: None)
