"""What a run prints: a line for each finished job, and a summary. The log file gets everything."""

import logging
from collections.abc import Mapping
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from statecodes.pipeline.closing import closing_message

_DETAILS = {
    LogEvent.WORKFLOW_STARTED,
    LogEvent.RESOURCES_INFO,
    LogEvent.JOB_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
}
_CHATTER = ("Select jobs", "Execute ", "Using shell", "Conda environments: ignored", "Assuming ")


def install(workflow: Any, config: Mapping[str, Any]) -> None:
    """Shorten what Snakemake writes to the terminal. `config` is the checked one, as JSON."""
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler" and handler.formatter:
            brief = _Brief(workflow, config, handler.formatter)
            handler.addFilter(brief)
            handler.setFormatter(brief)


def close(workflow: Any, config: Mapping[str, Any]) -> None:
    """For `onsuccess`."""
    logger.info(_summary(workflow, config))


def _summary(workflow: Any, config: Mapping[str, Any]) -> str:
    dag = workflow.dag
    asked = [file for job in dag.targetjobs for file in job.output or job.input]
    return closing_message(asked, [file for job in dag.jobs for file in job.output], config)


class _Brief(logging.Formatter):
    """Both a filter and a formatter, since a line of progress draws on earlier records."""

    def __init__(self, workflow: Any, config: Mapping[str, Any], usual: logging.Formatter) -> None:
        super().__init__()
        self._workflow, self._config, self._usual = workflow, config, usual
        self._names: dict[int, str] = {}
        self._finished = ""

    @property
    def _applies(self) -> bool:
        """Not where the details are the point: in a dry run, on a cluster, or when asked for."""
        workflow, settings = self._workflow, self._workflow.output_settings
        if workflow.executor_plugin is None or workflow.dryrun or workflow.non_local_exec:
            return False
        return workflow.is_main_process and not (settings.verbose or settings.printshellcmds)

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_INFO:
            self._names[record.jobid] = " ".join([record.rule_name, *record.wildcards.values()])
        elif event == LogEvent.JOB_FINISHED:
            self._finished = self._names.get(record.job_id, "")
        return not (self._applies and (event in _DETAILS or str(record.msg).startswith(_CHATTER)))

    def format(self, record: logging.LogRecord) -> str:
        text = self._usual.format(record)
        if self._applies and getattr(record, "event", None) == LogEvent.PROGRESS:
            return f"{text}: {self._finished}".removesuffix(": ")
        # Snakemake calls no `onsuccess` then.
        if self._applies and text.startswith(NOTHING_TO_BE_DONE_MSG):
            return f"{text}\n{_summary(self._workflow, self._config)}"
        return text
