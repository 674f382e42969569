"""What a learner sees: traces, pictures and widgets. Heavy libraries are imported only by the views that use them."""
