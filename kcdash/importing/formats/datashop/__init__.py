"""Reading DataShop's files, and the rules that they follow."""
