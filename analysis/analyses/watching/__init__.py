"""What an intact transformer holds at each word: traces, attention and decoded number."""
