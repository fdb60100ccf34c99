"""The app factory. Under gunicorn: `gunicorn 'passlens.web.app:create_app()'`."""

from __future__ import annotations

import mimetypes
from urllib.parse import quote

from flask import Flask, redirect, request
from werkzeug import Response

from passlens.assets import STATIC, TEMPLATES
from passlens.output.template_cache import TemplateCache
from passlens.web import access, errors, headers, limits, start, uploads, viewer
from passlens.web.site import Site
from passlens.web.upload_form import UploadRequest
from passlens.workbench.assets import logo_url

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(site: Site | None = None) -> Flask:
    """The Flask app. Without a site, the environment describes it."""
    site = site or Site.open()
    # Windows takes these from its registry, where another program may have made them text/plain.
    for extension, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, extension)
    app = Flask(__name__, static_folder=STATIC, static_url_path="/static", template_folder=TEMPLATES)
    app.jinja_options = {"bytecode_cache": TemplateCache()}
    app.jinja_env.globals["logo"] = logo_url()
    app.extensions["passlens"] = site
    app.request_class = UploadRequest
    app.config.update(
        MAX_CONTENT_LENGTH=limits.MAX_UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.MAX_UPLOAD_BYTES,
        MAX_FORM_PARTS=limits.MAX_UPLOAD_FILES + 16,  # The other fields.
    )
    for module in (access, errors, start, uploads, viewer):
        app.register_blueprint(module.blueprint)
    app.before_request(_drop_final_slash)
    app.after_request(headers.secure)
    app.wsgi_app = site.address.mount(app.wsgi_app)  # type: ignore[method-assign,assignment]
    return app


def _drop_final_slash() -> Response | None:
    """A redirect, as the page asks its questions by addresses relative to its own."""
    if request.path == "/" or not request.path.endswith("/"):
        return None
    query = quote(request.query_string, safe=access.QUERY_CHARACTERS)
    path = quote(f"{request.script_root}/{request.path.strip('/')}")
    return redirect(f"{path}?{query}" if query else path, 308)
