"""What every Learn tab is made of: a play draws pictures, and a lesson's steps put it to use."""
