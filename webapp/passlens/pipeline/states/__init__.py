"""What the IR was before and after each pass, although a dump may show only one side or one function."""
