"""The tables that stages hand to each other, and the words in them."""
