"""Question banks that learning platforms export."""
