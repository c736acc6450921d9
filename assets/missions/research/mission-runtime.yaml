mission:
  key: research
  title: Research
  name: Research
  version: "1.0.0"
  description: From a question to a report with its sources
  steps:
    - id: question
      name: Question
      description: Fix the question and its limits
      order: 1
    - id: methodology
      name: Methodology
      description: Choose how to find out
      order: 2
      depends_on: [question]
    - id: gather
      name: Gather
      description: Collect the sources
      order: 3
      depends_on: [methodology]
    - id: analyze
      name: Analyze
      description: Weigh the sources
      order: 4
      depends_on: [gather]
    - id: synthesize
      name: Synthesize
      description: Answer the question
      order: 5
      depends_on: [analyze]
    - id: publish
      name: Publish
      description: Write the report
      order: 6
      depends_on: [synthesize]
  runtime:
    loop_type: sequential
    step_transition: manual
    prompt_template_dir: command-templates
    terminal_step: publish
# spec-kitty's loader takes the steps only in this second shape.
steps:
  - { id: question, title: Question, prompt_template: question.md }
  - { id: methodology, title: Methodology, depends_on: [question], prompt_template: methodology.md }
  - { id: gather, title: Gather, depends_on: [methodology], prompt_template: gather.md }
  - { id: analyze, title: Analyze, depends_on: [gather], prompt_template: analyze.md }
  - { id: synthesize, title: Synthesize, depends_on: [analyze], prompt_template: synthesize.md }
  - { id: publish, title: Publish, depends_on: [synthesize], prompt_template: publish.md }
