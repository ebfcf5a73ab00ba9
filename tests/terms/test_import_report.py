from tests.support.platforms import canvas_file, simulated_papers


def test_two_terms_files_of_one_name_are_both_reported(course, tmp_path):
    [autumn], [spring] = simulated_papers(1), simulated_papers(1, first_student=100)
    files = [canvas_file(tmp_path / "autumn", autumn), canvas_file(tmp_path / "spring", spring)]
    report = course.import_files(files)
    assert list(report.files) == [files[0].name, f"{files[1].stem} (2).csv"]
