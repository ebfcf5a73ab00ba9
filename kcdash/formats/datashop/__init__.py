"""Reading and writing DataShop's files."""
