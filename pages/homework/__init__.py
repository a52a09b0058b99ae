"""The Homework page: setting, doing and marking assignments."""
