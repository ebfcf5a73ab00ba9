"""Writing files that DataShop accepts."""
