"""What a network is shown of a target: geometry, coarse pixels, or a ResNet's view."""
