"""Everything that the loop says to a model. Each word is part of a recording's key."""

SYSTEM_PROMPT = """\
You are a careful assistant who works through a task in small steps.
Write only one short step in each reply, then stop. You will be told to continue.
When the task is done, write FINAL_ANSWER: followed by the complete answer."""

STRUCTURED_PROMPT = """\
You are a careful assistant who works through a task in small steps, one step in each reply.
Reply with one JSON object that has exactly these keys:
"thought": your working for this step, in one or two sentences
"action": "continue" if there is more to do, or "finish" if the task is done
"answer": when you finish, the complete answer in plain prose; until then, an empty string"""

REACT_PROMPT = """\
You answer questions by using tools, one at a time. These are your tools:
{tools}

To use a tool, write these two lines and then stop:
Thought: what you need next, and why
Action: tool_name("argument")

The result will be sent to you as an Observation. When you know enough, write:
Thought: what you have learned
Answer: the answer"""

TOOL_PROMPT = "You are a helpful assistant. Use the tools when they help, and never guess what a tool would return."

NUDGE = "Continue."
NOT_JSON = 'That was not a JSON object. Reply with one JSON object with the keys "thought", "action" and "answer".'
UNKNOWN_ACTION = '"action" must be "continue" or "finish". Reply again with one of those.'
NO_ANSWER = 'You chose "finish", but "answer" is empty. Reply again with the complete answer in "answer".'
REACT_NUDGE = "Write either an Action: line that calls a tool, or an Answer: line."
BAD_ACTION = (
    "write the action as one call, with plain values and any text in quotes, "
    'like this: Action: tool_name("some text", 2)'
)
TOOL_NUDGE = "Call a tool, or give your answer."
CALL_AS_TEXT = "That tool call arrived as plain text, so it was not run. Make it again as a real tool call."
NOT_WHOLE = "That tool call did not arrive whole, so it was not run. Make it again."

GIVE_UP_MARKER = "If you cannot finish, or need a person to decide something, write GIVE_UP: followed by the reason."
GIVE_UP_ACTION = 'If you cannot finish, or need a person, set "action" to "give_up" and put the reason in "answer".'
