"""From what a user lists (`steps`) to what runs over a batch (`run`)."""
