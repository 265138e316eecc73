"""Makes evaluators: by regression, gradient descent or evolution from self-play; and matchboxes."""
