//! The `mail` step.

use std::sync::Arc;

use stepwell_access::{AccessError, Attachment, Connections, Mail, Mailer};
use stepwell_model::Limits;

use crate::file::{Location, Selection, Shape, Work};

/// A `mail` step with its settings evaluated.
pub(crate) struct MailJob {
    pub connection: String,
    pub mail: Mail,
    /// Files or patterns, as `/connection/...`.
    pub attach: Vec<String>,
}

impl MailJob {
    pub async fn run(self, connections: Connections, limits: Arc<Limits>) -> Result<(), AccessError> {
        let Self { connection, mut mail, attach } = self;
        let permit = connections.smtp(&connection)?.clone();
        mail.attachments = Work::run(limits.clone(), move |work| attachments(&attach, &connections, work)).await?;
        Mailer::default().send(&permit, mail, &limits).await
    }
}

fn attachments(paths: &[String], connections: &Connections, work: &Work) -> Result<Vec<Attachment>, AccessError> {
    let (mut attachments, mut size) = (Vec::new(), 0);
    for path in paths {
        let source = Location::parse(connections, path)?;
        let selection = Selection::of(&source, work)?;
        if selection.shape == Shape::Folder {
            return Err(source.failed("it is a folder; attach a file, or a pattern such as `*.csv`"));
        }
        for location in selection.locations() {
            work.proceed()?;
            let (mut file, metadata) = location.open()?;
            Mailer::check_size(size + metadata.len(), &work.limits)?;
            let mut content = Vec::with_capacity(metadata.len() as usize);
            let read = work.pump(&mut file, &mut content, |bytes| {
                size += bytes;
                Mailer::check_size(size, &work.limits)
            });
            read.map_err(|error| location.explain(error))?;
            attachments.push(Attachment { name: location.name().to_string_lossy().into_owned(), content });
        }
    }
    Ok(attachments)
}
