"""What several tabs have in common. No tab imports another."""
