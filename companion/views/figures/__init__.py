"""The course's figures. `diagram` finds each function marked `@figure` in any module of this folder."""
