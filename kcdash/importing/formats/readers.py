"""Every format that kcdash imports. A file goes to the first reader that recognises it."""

from kcdash.importing.formats import kc_table, kcluster, question_table, raw_kc_file, response_table
from kcdash.importing.formats.banks import moodle_xml, qti
from kcdash.importing.formats.datashop import exports, problem_content
from kcdash.importing.formats.oli import package
from kcdash.importing.formats.quizzes import any_table, blackboard, canvas, moodle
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
    any_table.READER,
    response_table.READER,
    qti.READER,
    qti.PAPERWORK_READER,
    moodle_xml.READER,
    raw_kc_file.READER,
    problem_content.READER,
    package.READER,
    kcluster.READER,
    question_table.READER,
]
