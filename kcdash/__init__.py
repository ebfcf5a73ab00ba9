"""Draft, review and score knowledge-component models for DataShop courses."""

from kcdash.course import Course
from kcdash.errors import KcdashError

__all__ = ["Course", "KcdashError"]
