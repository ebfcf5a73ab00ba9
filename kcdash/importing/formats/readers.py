"""Every format that kcdash imports. A file goes to the first reader that recognises it."""

from kcdash.importing.formats import banks, json_lines, kc_table, oli, question_table, response_table
from kcdash.importing.formats.datashop import exports, problem_content
from kcdash.importing.formats.quizzes import blackboard, canvas, moodle
from kcdash.importing.formats.reader import Reader

READERS: list[Reader] = [
    exports.STUDENT_STEP_READER,
    exports.TRANSACTION_READER,
    exports.KC_MODEL_READER,
    kc_table.READER,
    canvas.NEW_READER,
    canvas.CLASSIC_READER,
    moodle.GRADES_READER,
    moodle.RESPONSES_READER,
    blackboard.READER,
    response_table.MARKS_READER,
    response_table.RESPONSES_READER,
    banks.QTI_READER,
    banks.QTI_PAPERWORK_READER,
    banks.MOODLE_READER,
    json_lines.RAW_KC_READER,
    problem_content.READER,
    oli.READER,
    json_lines.KCLUSTER_READER,
    question_table.READER,
]
