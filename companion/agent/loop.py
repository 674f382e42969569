"""The one loop. Every agent in the course is this, with a different protocol."""

from collections.abc import Callable
from dataclasses import dataclass

from companion.agent.check import check_answer
from companion.agent.guards import Guards
from companion.agent.options import Options
from companion.agent.progress import Progress
from companion.agent.protocols import Protocol
from companion.agent.reply import Reply
from companion.agent.run import Run
from companion.agent.turn import messages_to_send, new_step
from companion.wire import Json


@dataclass
class Loop:
    run: Run
    ask_model: Callable[[list[Json]], Reply]
    protocol: Protocol
    options: Options
    guards: Guards
    progress: Progress

    def run_to_the_end(self) -> Run:
        """Take turns until there is a reason to stop."""
        run = self.run
        try:
            for _turn in range(self.options.max_turns):
                self.take_turn()
                if run.stop:
                    break
        except (Exception, KeyboardInterrupt) as error:
            run.stop, run.reason = self.guards.why_it_failed(error, run)
        self.progress.show_stop(run)
        return run

    def take_turn(self) -> None:
        """Go once round the cycle, and add one step to the run."""
        run, protocol = self.run, self.protocol

        messages = messages_to_send(run, self.options)  # perceive
        reply = self.ask_model(messages)  # think
        step = new_step(run, messages, reply)

        protocol.read_reply(reply, step)  # act: is it an answer, or does it ask for tools?
        protocol.run_tools(step, self.guards, self.progress)
        check_answer(step, self.options)

        step.messages += protocol.results_or_nudge(step)  # observe
        run.steps.append(step)
        self.progress.show_step(step)
        run.stop, run.reason = self.guards.why_stop(run)
