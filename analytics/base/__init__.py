"""What a Step, Method, Model and Report are; partitions and design matrices."""
