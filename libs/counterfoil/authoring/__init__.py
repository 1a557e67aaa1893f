"""What the author of a skill needs: a new package, its migrations, its Chinese, a database."""
