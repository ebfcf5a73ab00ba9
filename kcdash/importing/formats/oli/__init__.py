"""Questions in the XML of CMU's Open Learning Initiative."""
