"""What several pages share. Imports go one way: router, lesson, shell, forms, report, server."""
