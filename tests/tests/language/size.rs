//! Patterns as large as the stated limits promise.

use cep_runtime::cep;

use crate::{count, matches};

cep! {
    event Step { n: u32 }

    pattern Many on Step {
        processing_time;
        begin start where n == 0;
        next steps{65535} consecutive where n > 0;
        emit { taken: count(steps), total: sum(steps.n) };
    }
}

/// A pattern with a stage for each number, which takes that number.
macro_rules! numbered {
    ($pattern:ident $count:tt $($stage:ident $n:literal)*) => {
        cep! {
            event Numbered = Step { n: u32 }
            pattern $pattern on Numbered {
                processing_time;
                begin start where n == 0;
                $(next $stage $count where n == $n;)*
                next end where n == 999;
            }
        }
    };
}

fn steps(numbers: impl IntoIterator<Item = u32>) -> impl Iterator<Item = Step> {
    numbers.into_iter().map(|n| Step { n })
}

#[test]
fn two_hundred_stages() {
    numbered! { Long {1}
        s1 1 s2 2 s3 3 s4 4 s5 5 s6 6 s7 7 s8 8 s9 9 s10 10
        s11 11 s12 12 s13 13 s14 14 s15 15 s16 16 s17 17 s18 18 s19 19 s20 20
        s21 21 s22 22 s23 23 s24 24 s25 25 s26 26 s27 27 s28 28 s29 29 s30 30
        s31 31 s32 32 s33 33 s34 34 s35 35 s36 36 s37 37 s38 38 s39 39 s40 40
        s41 41 s42 42 s43 43 s44 44 s45 45 s46 46 s47 47 s48 48 s49 49 s50 50
        s51 51 s52 52 s53 53 s54 54 s55 55 s56 56 s57 57 s58 58 s59 59 s60 60
        s61 61 s62 62 s63 63 s64 64 s65 65 s66 66 s67 67 s68 68 s69 69 s70 70
        s71 71 s72 72 s73 73 s74 74 s75 75 s76 76 s77 77 s78 78 s79 79 s80 80
        s81 81 s82 82 s83 83 s84 84 s85 85 s86 86 s87 87 s88 88 s89 89 s90 90
        s91 91 s92 92 s93 93 s94 94 s95 95 s96 96 s97 97 s98 98 s99 99 s100 100
        s101 101 s102 102 s103 103 s104 104 s105 105 s106 106 s107 107 s108 108 s109 109 s110 110
        s111 111 s112 112 s113 113 s114 114 s115 115 s116 116 s117 117 s118 118 s119 119 s120 120
        s121 121 s122 122 s123 123 s124 124 s125 125 s126 126 s127 127 s128 128 s129 129 s130 130
        s131 131 s132 132 s133 133 s134 134 s135 135 s136 136 s137 137 s138 138 s139 139 s140 140
        s141 141 s142 142 s143 143 s144 144 s145 145 s146 146 s147 147 s148 148 s149 149 s150 150
        s151 151 s152 152 s153 153 s154 154 s155 155 s156 156 s157 157 s158 158 s159 159 s160 160
        s161 161 s162 162 s163 163 s164 164 s165 165 s166 166 s167 167 s168 168 s169 169 s170 170
        s171 171 s172 172 s173 173 s174 174 s175 175 s176 176 s177 177 s178 178 s179 179 s180 180
        s181 181 s182 182 s183 183 s184 184 s185 185 s186 186 s187 187 s188 188 s189 189 s190 190
        s191 191 s192 192 s193 193 s194 194 s195 195 s196 196 s197 197 s198 198
    }
    let found = matches::<Long, _>(steps((0..=198).chain([999])), |found| {
        (found.events().len(), found.s150().n)
    });
    assert_eq!(found, [(200, 150)]);
    assert_eq!(count::<Long>(steps((0..=198).filter(|&n| n != 150).chain([999]))), 0);
}

#[test]
fn a_hundred_optional_stages() {
    numbered! { Loose ?
        s1 1 s2 2 s3 3 s4 4 s5 5 s6 6 s7 7 s8 8 s9 9 s10 10
        s11 11 s12 12 s13 13 s14 14 s15 15 s16 16 s17 17 s18 18 s19 19 s20 20
        s21 21 s22 22 s23 23 s24 24 s25 25 s26 26 s27 27 s28 28 s29 29 s30 30
        s31 31 s32 32 s33 33 s34 34 s35 35 s36 36 s37 37 s38 38 s39 39 s40 40
        s41 41 s42 42 s43 43 s44 44 s45 45 s46 46 s47 47 s48 48 s49 49 s50 50
        s51 51 s52 52 s53 53 s54 54 s55 55 s56 56 s57 57 s58 58 s59 59 s60 60
        s61 61 s62 62 s63 63 s64 64 s65 65 s66 66 s67 67 s68 68 s69 69 s70 70
        s71 71 s72 72 s73 73 s74 74 s75 75 s76 76 s77 77 s78 78 s79 79 s80 80
        s81 81 s82 82 s83 83 s84 84 s85 85 s86 86 s87 87 s88 88 s89 89 s90 90
        s91 91 s92 92 s93 93 s94 94 s95 95 s96 96 s97 97 s98 98 s99 99 s100 100
    }
    let taken = |numbers: &[u32]| {
        matches::<Loose, _>(steps(numbers.to_vec()), |found| {
            found.events().map(|(stage, _)| stage).collect::<Vec<_>>().join(" ")
        })
    };
    assert_eq!(taken(&[0, 999]), ["start end"]);
    assert_eq!(taken(&[0, 1, 64, 65, 100, 999]), ["start s1 s64 s65 s100 end"]);
    assert_eq!(taken(&[0, 70, 3, 999]), [""; 0]);
}

#[test]
fn a_count_of_65535() {
    let totals = |last| {
        matches::<Many, _>(steps(0..=last), |found| (found.emit().taken, found.emit().total))
    };
    assert_eq!(totals(65_534), []);
    assert_eq!(totals(65_540), [(65_535, 65_535 * 65_536 / 2)]);
}

fn code_size(stages: &str) -> usize {
    let text = format!(
        "event E {{ n: u32 }} pattern P on E {{ time n; within 1s; begin start; {stages} next end; }}"
    );
    let compiled = cep_dsl::internal::compile(&text);
    let program = compiled.program.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    cep_dsl::internal::generate_from_text(&program, &text).to_string().len()
}

#[test]
fn generated_code_grows_about_linearly() {
    let shapes = [
        "next s# where n == #;",
        "followed_by s#? where n == #;",
        "followed_by s#{2,5} where n > (max(s#.n) ?? #);",
        "next s#* where n == #;",
        "followed_by s# within #ms where n == #;",
        "not_followed_by x# where n == 0; followed_by s# where n == #;",
        "next (begin s# where n == #; next t#?;)+;",
    ];
    for shape in shapes {
        let size = |copies: u32| {
            code_size(&(1..=copies).map(|n| shape.replace('#', &n.to_string())).collect::<String>())
        };
        let (small, large) = (size(25), size(100));
        assert!(large < 5 * small, "`{shape}` grows from {small} to {large} bytes");
    }
}

#[test]
fn a_count_costs_no_code() {
    assert!(code_size("next s{65535};") < code_size("next s{4};") + 100);
}
