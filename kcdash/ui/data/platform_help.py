"""Which file to download from each platform, and where."""

import streamlit as st

PLATFORMS = {
    "Canvas": """
1. **Results:** open each quiz, then **Reports** (New Quizzes) or **Quiz Statistics** (Classic), then
   **Student Analysis**. That file is enough.
2. **For pictures and all the options:** **Settings**, **Export Course Content**, **Quiz**.""",
    "Moodle": """
1. **Results:** open each quiz, then **Results**. Download the **Grades** report, and the **Responses** report
   with **question text** and **right answer** ticked. Upload the two together.
2. **For pictures:** **Question bank**, **Export**, **Moodle XML format**.""",
    "Blackboard": """
In the **Grade Center**, open the menu of each test's column, then **Download Results**. Choose **By User**
and **All Attempts**. That file is enough.""",
    "DataShop": """
1. **Responses:** in your dataset, **Export**, **By Student-Step**, **Export Student-Step Rollup**, with
   **All KC Models**. **By Transaction** works too.
2. **Questions:** **Dataset Info**, **Problem List**, **Download Problem Content**.
3. **To take your new model back:** **Dataset Info**, **KC Models**, **Export**.""",
    "Others": """
Any table of marks will do, such as Gradescope's, Google Forms', Brightspace's, PrairieLearn's or your own.
You confirm its columns on a preview. If it lacks the questions' text, add a QTI export, or a table with
**Problem Name** and **Question** columns.""",
}


def show_platforms() -> None:
    with st.expander("Which files do I download, and where?", icon=":material/help:"):
        for tab, steps in zip(st.tabs(list(PLATFORMS)), PLATFORMS.values(), strict=True):
            tab.markdown(steps)
