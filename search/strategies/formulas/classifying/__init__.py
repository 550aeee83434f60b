"""Rules that tell classes apart by weighted sums of the inputs."""
