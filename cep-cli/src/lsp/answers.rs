//! The answer to each request.

use std::collections::HashMap;

use cep_dsl::internal::editor::{Edit, Mention, Project};
use cep_dsl::internal::format::{Setting, format};
use cep_dsl::internal::{Diagnostic as Finding, Span};
use lsp_types::*;

use super::kinds;
use super::positions::Lines;
use super::workspace::{File, Workspace};

/// Why a request fails, in words for the user.
pub struct Refusal(pub String);

type Answer<T> = Result<Option<T>, Refusal>;

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn diagnostic(finding: &Finding, lines: &Lines<'_>) -> Diagnostic {
    Diagnostic {
        range: lines.range(finding.span),
        severity: Some(
            finding.warning.map_or(DiagnosticSeverity::ERROR, |_| DiagnosticSeverity::WARNING),
        ),
        code: finding.warning.map(|it| NumberOrString::String(it.name().to_owned())),
        source: Some("cep".to_owned()),
        message: format!("{}\nhelp: {}", finding.message, finding.help),
        ..Diagnostic::default()
    }
}

impl Workspace {
    fn known(&self, document: &TextDocumentIdentifier) -> Result<&File, Refusal> {
        self.file(&document.uri).ok_or_else(|| Refusal(format!("{} is not open", document.uri)))
    }

    fn place(
        &self,
        at: &TextDocumentPositionParams,
    ) -> Result<(&File, Project<'_>, usize), Refusal> {
        let file = self.known(&at.text_document)?;
        Ok((file, self.project(file), file.lines().offset(at.position)))
    }

    fn mention(
        &self,
        at: &TextDocumentPositionParams,
    ) -> Result<(Project<'_>, Option<Mention<'_>>), Refusal> {
        let (file, project, offset) = self.place(at)?;
        let mention = project.mention_at(file.document(), offset);
        Ok((project, mention))
    }

    /// With the version of the text.
    pub fn diagnostics(&self, uri: &Url) -> (Vec<Diagnostic>, Option<i32>) {
        let Some(file) = self.file(uri) else { return (Vec::new(), None) };
        let (findings, lines) = (&self.analysis(file).diagnostics, file.lines());
        (findings.iter().map(|it| diagnostic(it, &lines)).collect(), file.version())
    }

    pub fn quick_fixes(&mut self, params: CodeActionParams) -> Answer<CodeActionResponse> {
        let file = self.known(&params.text_document)?;
        let (lines, mut actions) = (file.lines(), Vec::new());
        let [start, end] = [params.range.start, params.range.end].map(|it| lines.offset(it));
        for finding in self
            .analysis(file)
            .diagnostics
            .iter()
            .filter(|it| it.span.start <= end && start <= it.span.end)
        {
            actions.extend(file.document().fixes(finding).into_iter().map(|fix| {
                CodeActionOrCommand::CodeAction(CodeAction {
                    title: fix.title,
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![diagnostic(finding, &lines)]),
                    edit: Some(WorkspaceEdit::new(
                        [(file.uri.clone(), vec![lines.edit(fix.edit)])].into(),
                    )),
                    is_preferred: Some(finding.warning.is_none()),
                    ..CodeAction::default()
                })
            }));
        }
        Ok(Some(actions))
    }

    pub fn completion(&mut self, params: CompletionParams) -> Answer<CompletionResponse> {
        let (file, project, offset) = self.place(&params.text_document_position)?;
        let items =
            project.complete(file.document(), offset).into_iter().enumerate().map(|(rank, it)| {
                CompletionItem {
                    label: it.word,
                    kind: Some(kinds::of_suggestion(it.role)),
                    detail: it.detail,
                    documentation: it.docs.map(|it| Documentation::MarkupContent(markdown(it))),
                    sort_text: Some(format!("{rank:06}")),
                    ..CompletionItem::default()
                }
            });
        Ok(Some(CompletionResponse::Array(items.collect())))
    }

    pub fn hover(&mut self, params: HoverParams) -> Answer<Hover> {
        let (file, project, offset) = self.place(&params.text_document_position_params)?;
        Ok(project.hover(file.document(), self.analysis(file), offset).map(|(span, text)| Hover {
            contents: HoverContents::Markup(markdown(text)),
            range: Some(file.lines().range(span)),
        }))
    }

    pub fn definition(&mut self, params: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
        Ok(self.mention(&params.text_document_position_params)?.1.map(
            |Mention { symbol, .. }| {
                let file = self.file_of(symbol.document);
                Location::new(file.uri.clone(), file.lines().range(symbol.span)).into()
            },
        ))
    }

    pub fn references(&mut self, params: ReferenceParams) -> Answer<Vec<Location>> {
        self.scan();
        let (project, Some(mention)) = self.mention(&params.text_document_position)? else {
            return Ok(None);
        };
        let (mut references, mut locations) = (project.references(mention.symbol), Vec::new());
        references.retain(|(_, it)| params.context.include_declaration || !it.is_declaration);
        for own in references.chunk_by(|one, other| std::ptr::eq(one.0, other.0)) {
            let file = self.file_of(own[0].0);
            let lines = file.lines();
            locations.extend(
                own.iter().map(|(_, it)| Location::new(file.uri.clone(), lines.range(it.span))),
            );
        }
        Ok(Some(locations))
    }

    pub fn prepare_rename(
        &mut self,
        params: TextDocumentPositionParams,
    ) -> Answer<PrepareRenameResponse> {
        let Some(Mention { span, symbol, .. }) = self.mention(&params)?.1 else { return Ok(None) };
        symbol.check_renamable().map_err(Refusal)?;
        let range = self.known(&params.text_document)?.lines().range(span);
        Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
            range,
            placeholder: symbol.name.to_owned(),
        }))
    }

    pub fn rename(&mut self, params: RenameParams) -> Answer<WorkspaceEdit> {
        self.scan();
        let (project, Some(mention)) = self.mention(&params.text_document_position)? else {
            return Ok(None);
        };
        let changes = project.rename(mention.symbol, &params.new_name).map_err(Refusal)?;
        let changes = changes.into_iter().map(|(document, edits)| {
            let file = self.file_of(document);
            let lines = file.lines();
            (file.uri.clone(), edits.into_iter().map(|it| lines.edit(it)).collect())
        });
        Ok(Some(WorkspaceEdit::new(HashMap::from_iter(changes))))
    }

    /// A text with a mistake of syntax is left as it is.
    pub fn formatting(&mut self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        let file = self.known(&params.text_document)?;
        let old = file.text().trim_start_matches('\u{FEFF}');
        let span = Span::from(file.text().len() - old.len()..file.text().len());
        let edits = |text: String| {
            Vec::from_iter((text != old).then(|| file.lines().edit(Edit { span, text })))
        };
        Ok(format(old, Setting::File).ok().map(edits))
    }

    pub fn semantic_tokens(
        &mut self,
        params: SemanticTokensParams,
    ) -> Answer<SemanticTokensResult> {
        let file = self.known(&params.text_document)?;
        let (lines, mut data, mut last) = (file.lines(), Vec::new(), Position::default());
        for (span, colour) in self.project(file).colours(file.document()) {
            let ((token_type, token_modifiers_bitset), mut offset) =
                (kinds::of_token(colour), span.start);
            // Not every editor takes a token of several lines.
            for line in file.text().get(span.range()).unwrap_or_default().split_inclusive('\n') {
                let (start, length) =
                    (lines.position(offset), line.trim_end().encode_utf16().count() as u32);
                offset += line.len();
                if length > 0 {
                    let delta_line = start.line - last.line;
                    let delta_start =
                        start.character - if delta_line == 0 { last.character } else { 0 };
                    data.push(SemanticToken {
                        delta_line,
                        delta_start,
                        length,
                        token_type,
                        token_modifiers_bitset,
                    });
                    last = start;
                }
            }
        }
        Ok(Some(SemanticTokens { result_id: None, data }.into()))
    }
}
