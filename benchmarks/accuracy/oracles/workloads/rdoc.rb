# Load all of RDoc, and have it document a part of itself in two formats.
require "rdoc/rdoc"
require "tmpdir"

Dir["#{ROOT}**/*.rb"].sort.each do |file|
  require file
rescue StandardError, LoadError
  next
end
%w[darkfish ri].each do |format|
  Dir.mktmpdir do |scratch|
    sources = %w[markup.rb markup/to_html.rb class_module.rb].map { ROOT + _1 }
    RDoc::RDoc.new.document(["--quiet", "--format", format, "--op", "#{scratch}/out", *sources])
  end
end
