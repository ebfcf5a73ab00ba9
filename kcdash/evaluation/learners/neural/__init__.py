"""Knowledge tracing by neural networks."""
