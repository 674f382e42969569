"""The one loop. Every agent in the course is this, with a different protocol."""

from openai import OpenAIError

from companion.agent.check import complaint
from companion.agent.limits import Limits
from companion.agent.model import Model, require_whole
from companion.agent.options import Options
from companion.agent.progress import Progress
from companion.agent.protocols import Protocol
from companion.agent.run import Run, Step, Stop, Stopped
from companion.errors import FuseError, RecordingError
from companion.wire import Json


def user(text: str) -> Json:
    return {"role": "user", "content": text}


def assistant(text: str) -> Json:
    return {"role": "assistant", "content": text.strip() or "(empty reply)"}  # Providers reject a blank one.


class Loop:
    def __init__(self, task: str, protocol: Protocol, options: Options) -> None:
        self.protocol, self.options = protocol, options
        self.model = Model(options.client, options.model, protocol.request | (options.settings or {}))
        self.limits = Limits(options, self.model)
        self.progress = Progress(options.show, options.stream)
        task, system = self.model.clean(task), self.model.clean(protocol.system)
        self.run = Run(task, messages=[{"role": "system", "content": system}, user(task)])

    def run_to_the_end(self) -> Run:
        run = self.run
        try:
            while run.answer is None:
                self.limits.check(run)
                run.answer = self.take_turn()
            run.stop, run.reason = Stop.ANSWERED, "The agent gave its answer."
        except Stopped as stopped:
            run.stop, run.reason = stopped.stop, self.model.clean(stopped.reason)
        except KeyboardInterrupt:
            run.stop, run.reason, run.answer = Stop.INTERRUPTED, "You stopped the run.", None
        except RecordingError:
            raise  # No model failed, so this must not look as if one did.
        except FuseError as error:
            if not run.steps:
                raise  # There is nothing to lose, and a `while True` around the agent must end too.
            run.stop, run.reason = Stop.BUDGET, str(error)
        except OpenAIError as error:
            run.stop, run.reason = Stop.ERROR, self.model.explain(error)
        self.progress.stopped(run)
        return run

    def take_turn(self) -> str | None:
        """Go once round the cycle. Return the answer, if there is one."""
        run, protocol = self.run, self.protocol

        # Perceive and think: send the whole history, and get one reply.
        self.progress.turn_starts(len(run.steps) + 1)
        reply = self.model.ask(run.messages, self.limits.deadline, self.progress.on_text)
        step = Step(len(run.steps) + 1, len(run.messages), reply.text, reply.origin, reply.model, reply.usage)
        run.steps.append(step)
        self.limits.charge(run, step)
        self.progress.replied(step)
        run.messages.append(assistant(reply.text))
        require_whole(reply)

        move = protocol.read(reply)
        step.calls, step.note = move.calls, move.note

        # Act and observe: run the tools, and put their results in the history.
        if move.calls:
            try:
                protocol.tools.run(move.calls, self.limits.deadline, self.progress, self.model.clean)
            finally:  # Even if the run stops here, no call is left without a result.
                run.messages[-1:] = protocol.report(move)
            return None

        # No tools: either the answer stands, or the model is told what to do next.
        run.messages[-1] = assistant(move.text)
        step.feedback = move.feedback if move.answer is None else self.complaint_about(move.answer)
        if not step.feedback:
            return move.answer
        run.messages.append(user(step.feedback))
        return None

    def complaint_about(self, answer: str) -> str:
        """Run the success check, if there is one. An empty complaint means that the answer passed."""
        return self.model.clean(complaint(self.options.check, answer)) if self.options.check else ""
