"""What earlier releases made of an input, so that their links keep their meaning."""

NUMBERINGS = {"1": f"{__name__}.release_0_1:numbering"}
