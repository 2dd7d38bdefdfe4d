# Print which files use each Ruby definition, as the interpreter finds them.
# Constants are evaluated where they are written. Methods are traced while WORKLOAD runs,
# so their truth holds only the calls that ran.
# Usage: ruby ruby_users.rb ROOT WORKLOAD  (ROOT is the installed library's folder)
require "json"
require "set"

ROOT = File.realpath(ARGV[0]) + "/"
USERS = Hash.new { |all, key| all[key] = Set.new }

def note(path, symbol, kind, user)
  return unless path&.start_with?(ROOT) && user&.start_with?(ROOT)

  users = USERS[[path.delete_prefix(ROOT), symbol.gsub("::", "."), kind]]
  users << user.delete_prefix(ROOT) if user != path
end

def written_constant(node)
  case node&.type
  when :CONST then node.children[0].to_s
  when :COLON3 then "::#{node.children[0]}"
  when :COLON2
    scope, name = node.children
    scope ? (outer = written_constant(scope)) && "#{outer}::#{name}" : name.to_s
  end
end

def evaluate(name, nesting)
  openings = nesting.map { |keyword, opened| "#{keyword} #{opened};" }.join
  TOPLEVEL_BINDING.eval("#{openings} #{name} #{';end' * nesting.size}")
rescue StandardError, ScriptError
  nil
end

def visit(node, file, nesting, classes)
  return unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)

  if %i[CLASS MODULE].include?(node.type) && (name = written_constant(node.children[0]))
    inside = nesting + [[node.type.downcase, name]]
    (classes[:opened][evaluate("self", inside)] ||= Set.new) << file
    [node.children[0].children[0], *node.children[1...-1]].each { visit(_1, file, nesting, classes) }
    return visit(node.children.last, file, inside, classes)
  end
  name = written_constant(node)
  classes[:used] << [evaluate(name, nesting), file] if name
  node.children.each { visit(_1, file, nesting, classes) }
end

trace = TracePoint.new(:call) do |call|
  owner = call.defined_class
  owner = call.self.ancestors.find { _1.singleton_class == owner } if call.self.is_a?(Module) && owner.singleton_class?
  caller = caller_locations(2, 2).find { _1.label != "new" }
  note(call.path, "#{owner.name}::#{call.method_id}", "method", caller&.path) if owner&.name
end
trace.enable { load ARGV[1] }

files = Dir["#{ROOT}**/*.rb"].sort & $LOADED_FEATURES
classes = { opened: {}.compare_by_identity, used: [] }
files.each { visit(RubyVM::AbstractSyntaxTree.parse_file(_1), _1, [], classes) }
# A class that several files open has no one home, and is left out.
homes = classes[:opened].select { |type, opened| type && opened.size == 1 }
homes.each { |type, opened| note(opened.first, type.name, "top", opened.first) }
classes[:used].each { |type, file| note(homes[type].first, type.name, "top", file) if homes[type] }

puts JSON.generate(USERS.map { |(path, symbol, kind), users| { path:, symbol:, kind:, users: users.sort } })
