# How to switch stacks.
