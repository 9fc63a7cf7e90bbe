"""Short calls for common jobs with neural networks. They load torch only when they are used."""
