//! `cep lsp`. It keeps the [`workspace`]'s files, and gives the [`answers`] of cep-dsl's editor module in
//! the protocol's [`positions`] and [`kinds`].

mod answers;
mod kinds;
mod positions;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as Notice};
use lsp_types::request::{self as ask, Request as Question};
use lsp_types::{
    CompletionOptions, InitializeParams, OneOf, PublishDiagnosticsParams, RenameOptions,
    SemanticTokensFullOptions, SemanticTokensOptions, ServerCapabilities, TextDocumentSyncKind,
    TextDocumentSyncOptions,
};
use serde_json::json;

use crate::console;
use answers::Refusal;
use workspace::Workspace;

pub fn serve() -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let params: InitializeParams = serde_json::from_value(params)?;
    let about = json!({ "name": "cep", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    #[allow(deprecated, reason = "some editors give only `rootUri`")]
    let folders =
        params.workspace_folders.into_iter().flatten().map(|it| it.uri).chain(params.root_uri);
    let mut server = Server { connection, workspace: Workspace::new(folders) };
    if !server.run()? {
        // The reader may still wait for input.
        return Ok(ExitCode::FAILURE);
    }
    drop(server);
    threads.join()?;
    Ok(ExitCode::SUCCESS)
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: kinds::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let triggers = Some(vec![".".to_owned(), ":".to_owned()]);
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: triggers,
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        code_action_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_formatting_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        ..Default::default()
    }
}

struct Server {
    connection: Connection,
    workspace: Workspace,
}

impl Server {
    /// True if the editor has asked it to shut down.
    fn run(&mut self) -> Result<bool> {
        loop {
            // Diagnostics wait for a pause, so that typing and questions never queue up behind them.
            while self.connection.receiver.is_empty()
                && let Some(uri) = self.workspace.next_unreported()
            {
                let (diagnostics, version) = self.workspace.diagnostics(&uri);
                self.publish(PublishDiagnosticsParams { uri, diagnostics, version })?;
            }
            match self.connection.receiver.recv() {
                Ok(Message::Request(request)) if self.connection.handle_shutdown(&request)? => {
                    return Ok(true);
                }
                Ok(Message::Request(request)) => {
                    let response = self.answer(request);
                    self.connection.sender.send(response.into())?;
                }
                Ok(Message::Notification(it)) if it.method == notice::Exit::METHOD => {
                    return Ok(false);
                }
                Ok(Message::Notification(it)) => {
                    self.take_note(it).unwrap_or_else(|error| console::tell_error(&error))
                }
                Ok(Message::Response(_)) => {}
                Err(_) => return Ok(false),
            }
        }
    }

    fn publish(&self, params: PublishDiagnosticsParams) -> Result<()> {
        let notification = Notification::new(notice::PublishDiagnostics::METHOD.to_owned(), params);
        Ok(self.connection.sender.send(notification.into())?)
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<()> {
        fn read<N: Notice>(params: serde_json::Value) -> Result<N::Params> {
            Ok(serde_json::from_value(params)?)
        }
        match &method[..] {
            notice::DidOpenTextDocument::METHOD => {
                self.workspace.open(read::<notice::DidOpenTextDocument>(params)?.text_document)
            }
            notice::DidChangeTextDocument::METHOD => {
                self.workspace.change(read::<notice::DidChangeTextDocument>(params)?)
            }
            notice::DidCloseTextDocument::METHOD => {
                let uri = read::<notice::DidCloseTextDocument>(params)?.text_document.uri;
                self.workspace.close(&uri);
                self.publish(PublishDiagnosticsParams {
                    uri,
                    diagnostics: Vec::new(),
                    version: None,
                })?;
            }
            notice::DidSaveTextDocument::METHOD | notice::DidChangeWatchedFiles::METHOD => {
                self.workspace.scan()
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, request: Request) -> Response {
        match &request.method[..] {
            ask::Completion::METHOD => self.with::<ask::Completion>(request, Workspace::completion),
            ask::HoverRequest::METHOD => self.with::<ask::HoverRequest>(request, Workspace::hover),
            ask::GotoDefinition::METHOD => {
                self.with::<ask::GotoDefinition>(request, Workspace::definition)
            }
            ask::References::METHOD => self.with::<ask::References>(request, Workspace::references),
            ask::PrepareRenameRequest::METHOD => {
                self.with::<ask::PrepareRenameRequest>(request, Workspace::prepare_rename)
            }
            ask::Rename::METHOD => self.with::<ask::Rename>(request, Workspace::rename),
            ask::CodeActionRequest::METHOD => {
                self.with::<ask::CodeActionRequest>(request, Workspace::quick_fixes)
            }
            ask::Formatting::METHOD => self.with::<ask::Formatting>(request, Workspace::formatting),
            ask::SemanticTokensFullRequest::METHOD => {
                self.with::<ask::SemanticTokensFullRequest>(request, Workspace::semantic_tokens)
            }
            method => Response::new_err(
                request.id.clone(),
                ErrorCode::MethodNotFound as i32,
                format!("`{method}` is not supported"),
            ),
        }
    }

    fn with<Q: Question>(
        &mut self,
        request: Request,
        answer: fn(&mut Workspace, Q::Params) -> Result<Q::Result, Refusal>,
    ) -> Response {
        match serde_json::from_value(request.params)
            .map(|params| answer(&mut self.workspace, params))
        {
            Ok(Ok(result)) => Response::new_ok(request.id, result),
            Ok(Err(Refusal(why))) => {
                Response::new_err(request.id, ErrorCode::RequestFailed as i32, why)
            }
            Err(error) => {
                Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string())
            }
        }
    }
}
