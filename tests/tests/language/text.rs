//! What the user writes as text stays text in generated code.

use crate::matches;

cep_runtime::cep! {
    /// */ "]; compile_error!("escaped"); /* {0} {} \ `
    event Line {
        #[doc = "\"] compile_error!(\"escaped\"); #[doc = \"\n}"]
        text: str,
        /** " /* nested */ } */
        letter: char,
    }

    /// }; pattern Other on Line { begin x; }
    pattern Quoted on Line {
        /// " }
        param usual: str = "\"); panic!(\"{}\"); (\"";
        processing_time;
        /// ]
        begin line
            where text in ["*/ // \" }", r#"a"b\n"#, "\\", "\0\u{202e}\r\n\t\x7f", "$crate #x"]
                || text == usual
                || contains(text, "; next other;") && letter in ['"', '\'', '}', '\\'];
        emit {
            /** { */
            text,
            usual,
            joined: "one \
            line",
        };
    }
}

#[test]
fn string_literals_are_compared_as_written() {
    let usual = "\"); panic!(\"{}\"); (\"";
    let fitting = [
        "*/ // \" }",
        "a\"b\\n",
        "\\",
        "\0\u{202e}\r\n\t\x7f",
        "$crate #x",
        usual,
        "a; next other;",
    ];
    let others = ["", "a\"b\n", "\\\\", "*/"];
    let lines = fitting.iter().chain(&others).map(|&text| Line { text: text.into(), letter: '\'' });
    let found = matches::<Quoted, _>(lines, |found| {
        assert_eq!((found.emit().usual, found.emit().joined), (usual, "one line"));
        found.emit().text.to_owned()
    });
    assert_eq!(found, fitting);
}
